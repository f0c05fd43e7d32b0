# Sourced by the scripts here. `use_environment [EXTRA]` makes .venv on first use and puts it on PATH.
ROOT="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)"

use_environment() {
  local venv="$ROOT/.venv" extra="${1:-}"
  local stamp="$venv/installed-${extra:-base}"
  if ! cmp -s "$ROOT/pyproject.toml" "$stamp"; then
    echo "Installing into $venv; the first time takes a few minutes." >&2
    [ -x "$venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$venv"
    "$venv/bin/python" -m pip install --quiet --editable "$ROOT${extra:+[$extra]}" >&2
    cp "$ROOT/pyproject.toml" "$stamp"
    cp "$ROOT/pyproject.toml" "$venv/installed-base"
  fi
  export PATH="$venv/bin:$PATH"
}
