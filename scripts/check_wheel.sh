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
"$scratch/site/bin/pairlab" --help >/dev/null

# One process runs all the commands, because the imports take longer than they do.
python - "$scratch/site" "$root/scripts/mock_shops.py" >"$scratch/log" 2>&1 <<'PYTHON' || { cat "$scratch/log"; exit 1; }
import runpy
import sys
from pathlib import Path

import pandas as pd

from pairlab.cli.main import main
from pairlab.common.files import conf_dir
from pairlab.data.readers import taxonomy

site, mock_shops = sys.argv[1:]
for path in (Path(taxonomy.__file__), conf_dir()):
    assert path.resolve().is_relative_to(Path(site).resolve()), f"{path} is not the new copy"


def pairlab(command):
    print(f"$ pairlab {command}", flush=True)
    main(command.split())


pd.DataFrame(taxonomy.edges()[:200], columns=["child", "parent"]).to_csv("pairs.csv", index=False)
Path("new.txt").write_text("sun bear\n")
pairlab("fit pairs.csv --out things --encoder hashing --steps 4")
pairlab("place things new.txt --top 3 --out placed.csv")
assert "bear" in set(pd.read_csv("placed.csv")["target"])

runpy.run_path(mock_shops)["write"](Path(), size=80)
tables = "shop.csv supplier.csv --matches matches.csv --columns name=title"
pairlab(f"fit {tables} --out products --encoder hashing --steps 4")
pairlab("match products --out found.csv")
found = pd.read_csv("found.csv").query("accepted == 1")
assert len(found.merge(pd.read_csv("matches.csv"))) >= 20  # of 32

small = "seed=0 head=role_bregman encoder=hashing trainer.max_steps=4"
pairlab(f"run +experiment=quick_divergence {small}")
assert pd.read_csv("outputs/quick_divergence/runs.csv")["status"].tolist() == ["ok"]
PYTHON
echo "Installed from ${1##*/dist/}, pairlab runs fit, place, match and run."
