# The package's `cairn` is this script, then the launcher for Node, which reads this part as a comment.
# It starts Bun where npm has installed one for this machine, and Node otherwise. Its variables have a prefix,
# since a plain name might be one that the user has exported.

#include unusual-variables.sh

cairn_file=$0
# Where npm's link leads after a global install. Checking that is quicker than running `readlink`.
cairn_global=${0%/bin/cairn}/lib/node_modules/cairn-forge/dist/cairn.cjs
if [ "${0#/}" != "$0" ] && [ ! -L "$cairn_global" ] && [ "$0" -ef "$cairn_global" ]; then cairn_file=$cairn_global
elif [ -L "$0" ] || [ "${0#/}" = "$0" ]; then
  cairn_file=$(readlink -f "$0" 2>/dev/null) || exec node "$0" "$@"
fi

# Looking for the system's loader is quicker than running `uname`. That of NixOS only prints an error.
cairn_buns=
if [ "$1" = serve ] || [ "$CAIRN_RUNTIME" = node ] || [ -e /etc/NIXOS ]; then :
elif [ -e /etc/alpine-release ]; then
  [ ! -e /lib/ld-musl-x86_64.so.1 ] || cairn_buns=linux-x64-musl
  [ ! -e /lib/ld-musl-aarch64.so.1 ] || cairn_buns=linux-aarch64-musl
elif [ -e /usr/lib/dyld ]; then cairn_buns="darwin-aarch64 darwin-x64"
else
  [ ! -e /lib64/ld-linux-x86-64.so.2 ] || cairn_buns=linux-x64
  [ ! -e /lib/ld-linux-aarch64.so.1 ] || cairn_buns="$cairn_buns linux-aarch64"
fi

cairn_dist=${cairn_file%/*}
cairn_package=${cairn_dist%/*}
# npm puts a dependency inside the package, or beside it. Folders further up may be a project's, and are not searched.
cairn_beside=${cairn_package%/*}
[ "${cairn_beside##*"/"}" = node_modules ] || cairn_beside=$cairn_package/node_modules
cairn_bun=
for cairn_name in $cairn_buns; do
  for cairn_modules in "$cairn_package/node_modules" "$cairn_beside"; do
    cairn_bun=$cairn_modules/@oven/bun-$cairn_name/bin/bun
    [ ! -x "$cairn_bun" ] || break 2
    cairn_bun=
  done
done
[ -n "$cairn_bun" ] || exec node "$cairn_file" "$@"

cairn_command=$1
[ "$1" != --json ] || cairn_command=$2
# With `--project`, an error's hint is completed from the list of all commands.
case "$cairn_command:$*" in
  *" --project"*) cairn_program=program ;;
  checkout:* | status:* | submit:* | sync:*) cairn_program=everyday ;;
  *) cairn_program=program ;;
esac

#include bun-environment.sh

# `doctor` must start also when Bun does not.
case $cairn_command in doctor)
  "$cairn_bun" --version >/dev/null 2>&1 || exec node "$cairn_file" "$@"
esac

# Bun reads settings from the folder that it starts in, so that is the package's. The program then moves to this one.
export CAIRN_FOLDER="$PWD"
exec "$cairn_bun" --cwd="$cairn_dist/bun" --no-env-file --config=/dev/null --no-install "./$cairn_program.js" -- "$@"
