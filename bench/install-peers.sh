#!/usr/bin/env bash
# Puts the peers where the benchmarks look for them, on Debian with micromamba, Cargo, Python and Maven.
# Debian's packages are only unpacked, so no service starts and root is not needed.
set -euo pipefail
bench="$(cd "$(dirname "$0")" && pwd)"
peers="${XDG_CACHE_HOME:-$HOME/.cache}/cairn-bench"
mkdir -p "$peers/bin"
cd "$peers"

# Only Gitea itself is linked: its environment also holds a newer Git than the other contenders get.
[ -x gitea/bin/gitea ] || micromamba create -y -q -p "$peers/gitea" -c conda-forge gitea
ln -sf ../gitea/bin/gitea bin/gitea

apt-get download -qq nginx fcgiwrap libfcgi0ldbl restic
for package in *.deb; do dpkg --extract "$package" debian && rm "$package"; done
ln -sf ../debian/usr/sbin/nginx bin/nginx
ln -sf ../debian/usr/bin/restic bin/restic
cat >bin/fcgiwrap <<WRAPPER
#!/bin/sh
LD_LIBRARY_PATH="$(dirname "$peers"/debian/usr/lib/*/libfcgi.so.0)" exec "$peers/debian/usr/sbin/fcgiwrap" "\$@"
WRAPPER
chmod +x bin/fcgiwrap

[ -x bin/mergiraf ] || cargo install --quiet --locked --root "$peers" mergiraf
[ -x python/bin/nbmerge ] || { python3 -m venv python && python/bin/pip install --quiet daff nbdime; }
ln -sf ../python/bin/daff ../python/bin/nbmerge bin/

[ -x python/bin/markitdown ] || python/bin/pip install --quiet 'markitdown[pdf,docx,pptx,xls,xlsx,outlook]'
ln -sf ../python/bin/markitdown bin/
[ -d tika ] || mvn -q -B -f "$bench/parsers/pom.xml" dependency:copy-dependencies -DoutputDirectory="$peers/tika"
cat >bin/tika-texts <<WRAPPER
#!/bin/sh
exec java -cp "$peers/tika/*" "$bench/parsers/TikaTexts.java" "\$@"
WRAPPER
chmod +x bin/tika-texts
echo "The peers are in $peers/bin."
