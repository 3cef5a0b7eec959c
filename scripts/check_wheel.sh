#!/usr/bin/env bash
# Install pairlab outside the checkout, and use it in an empty folder.
#   scripts/check_wheel.sh          from the built wheel
#   scripts/check_wheel.sh URL      from a URL, such as "git+file://$PWD"
# The dependencies are those of the `python` on PATH.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
pip=(python -m pip --quiet --disable-pip-version-check)
alone=(--no-deps)
if python -c 'import hatchling' 2>/dev/null; then
    alone+=(--no-build-isolation)
fi

unset PYTHONPATH PAIRLAB_DATA
if [ $# -eq 0 ]; then
    "${pip[@]}" wheel "${alone[@]}" --wheel-dir "$scratch/dist" "$root"
    set -- "$scratch"/dist/pairlab-*.whl
fi
"${pip[@]}" install "${alone[@]}" --target "$scratch/site" "$1"

# PYTHONPATH comes before an editable install of the checkout.
export PYTHONPATH=$scratch/site PAIRLAB_CACHE=$scratch/cache PAIRLAB_OFFLINE=1
mkdir "$scratch/empty"
cd "$scratch/empty"
python - "$scratch/site" <<'PYTHON'
import csv
import sys
from pathlib import Path

from pairlab.data.readers import taxonomy
from pairlab.common.files import conf_dir

for path in (Path(taxonomy.__file__), conf_dir()):
    assert path.resolve().is_relative_to(Path(sys.argv[1]).resolve()), f"{path} is not the new copy"
with open("pairs.csv", "w", newline="") as file:
    csv.writer(file).writerows([("source", "target"), *taxonomy.edges()])
PYTHON

pairlab=$scratch/site/bin/pairlab
"$pairlab" fit pairs.csv --out model --encoder hashing --steps 10
echo sheepdog | "$pairlab" rank model - --top 1 | grep '^sheepdog,1,'
"$pairlab" run +experiment=quick_divergence seed=0 head=role_bregman encoder=hashing trainer.max_steps=10
test -s outputs/quick_divergence/runs.csv
echo "The installed package works."
