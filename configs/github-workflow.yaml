# Gates a trainer's pull requests. Copy it to .github/workflows/quality.yaml.
name: quality
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    env:
      SPLATEVAL_WEIGHTS: ${{ github.workspace }}/.weights
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - name: Install splateval, here from a submodule
        run: pip install ./submodules/splateval
      - uses: actions/cache@v4
        with:
          path: .weights
          key: splateval-vgg16
      - name: Fetch the weights, or verify the cached ones
        run: splateval weights
      - name: Train and render into output/
        run: ./train_and_render.sh output
      - name: Compare with the baseline
        run: >-
          splateval check -m output --baseline baseline.json
          --markdown "$GITHUB_STEP_SUMMARY" --junit verdict/junit.xml --report verdict/report
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: verdict
          path: verdict
