#!/bin/sh
# Installs Cairn's client from the server that sent this script. Run it again to upgrade.
# All of it is in functions, so that a download that breaks off runs nothing.
set -eu

fail() {
  printf 'cairn: %s\n%s\n' "$1" "$2" >&2
  exit 1
}

quoted() {
  printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}

# Sets `reason` if it fails. curl tries again when the server is busy.
download() {
  status=$(curl --silent --show-error --retry 8 --write-out '%{http_code}' --output "$2" "$server/$1") ||
    fail "The download from $server failed." "Check the address and the network, then try again."
  [ "$status" != 200 ] || return 0
  reason=$(sed -n 's/.*"detail":"\([^"]*\)".*/\1/p' "$2")
  reason=${reason:-"The server answered HTTP $status."}
  return 1
}

checksum() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | cut -d ' ' -f 1
}

# Sets `platform`, and `loader` to a file that only such a system has.
find_platform() {
  system=$(uname -sm)
  case $system in
    MINGW* | MSYS* | CYGWIN* | Windows*)
      fail "Cairn does not run on Windows itself." 'Use it inside WSL: run `wsl --install`, then install Cairn there.' ;;
    "Darwin arm64") platform=darwin-arm64 loader=/usr/lib/dyld ;;
    "Darwin x86_64") platform=darwin-x64 loader=/usr/lib/dyld ;;
    "Linux x86_64") platform=linux-x64 loader=/lib64/ld-linux-x86-64.so.2 musl=/lib/ld-musl-x86_64.so.1 ;;
    "Linux aarch64") platform=linux-arm64 loader=/lib/ld-linux-aarch64.so.1 musl=/lib/ld-musl-aarch64.so.1 ;;
    *)
      reason="There is no executable for $system."
      return 1 ;;
  esac
  case $platform in linux-*)
    if [ -e "$musl" ] && { [ -e /etc/alpine-release ] || [ ! -e "$loader" ]; }; then
      platform=$platform-musl loader=$musl
    fi
  esac
}

launcher_start() {
  cat <<'START'
#!/bin/sh
#include unusual-variables.sh
START
}

executable_launcher() {
  launcher_start
  cat <<START
if [ ! -e $loader ]; then
  echo "cairn: This executable is for $platform, and cannot run on this machine (\$(uname -sm), without $loader)." >&2
  echo $(quoted "Install the right one: curl -fsS $server/install.sh | sh") >&2
  exit 1
fi
START
  cat <<'GUARD'
#include bun-environment.sh
GUARD
  printf 'exec %s "$@"\n' "$(quoted "$1")"
}

install_executable() {
  find_platform && download "client/$platform/cairn.sha256" "$work/sum" || return 1
  expected=$(cut -d ' ' -f 1 "$work/sum")
  executable=$home/executable
  if [ ! -x "$executable" ] || [ "$(checksum "$executable")" != "$expected" ]; then
    download "client/$platform/cairn.gz" "$work/cairn.gz" || return 1
    executable=$work/cairn
    gzip -d "$work/cairn.gz" && [ "$(checksum "$executable")" = "$expected" ] ||
      fail "The download does not match its checksum, so nothing was installed." "Try again."
    chmod +x "$executable"
  fi
  executable_launcher "$executable" >"$work/launcher"
  if ! said=$(sh "$work/launcher" --version 2>&1); then
    reason="The executable for $platform does not run on this machine ($system): $said"
    case $platform in *-musl) reason="$reason It needs libstdc++: apk add libstdc++" ;; esac
    return 1
  fi
  [ "$executable" = "$home/executable" ] || mv -f "$executable" "$home/executable" || exit
  executable_launcher "$home/executable" >"$work/launcher" || exit
}

install_for_node() {
  get_node="Install Node 20.19 or later, then try again: Cairn also runs on that."
  command -v node >/dev/null || fail "$reason" "$get_node"
  printf '%s\nInstalling the client for Node instead.\n' "$reason" >&2
  download cairn.cjs "$work/cairn.cjs" || fail "$reason" "Check the address, then try again."
  node "$work/cairn.cjs" --version >/dev/null 2>&1 ||
    fail "The client does not run on this machine's Node ($(node --version)), so nothing was installed." "$get_node"
  mv -f "$work/cairn.cjs" "$home/cairn.cjs"
  { launcher_start && printf 'exec node %s "$@"\n' "$(quoted "$home/cairn.cjs")"; } >"$work/launcher"
}

main() {
  server=SERVER_URL
  home=$HOME/.local/lib/cairn
  link=$HOME/.local/bin/cairn
  mkdir -p "$home/bin" "${link%/*}"
  work=$(mktemp -d "$home/install.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  trap 'exit 1' HUP INT TERM

  install_executable || install_for_node
  if download client/licences.txt "$work/licences.txt"; then mv -f "$work/licences.txt" "$home/"; fi
  chmod +x "$work/launcher"
  mv -f "$work/launcher" "$home/bin/cairn"
  # Another `cairn` may be the package's, which has the server too. It is neither replaced nor hidden.
  [ -e "$link" ] || command -v cairn >/dev/null || ln -sf "$home/bin/cairn" "$link"

  echo "Installed cairn $("$home/bin/cairn" --version) in $home."
  [ "$(command -v cairn)" -ef "$home/bin/cairn" ] || echo 'To use it: export PATH="$HOME/.local/lib/cairn/bin:$PATH"'
}

main
