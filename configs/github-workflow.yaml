# Gates a trainer's pull requests, with one job for each scene. Copy it to .github/workflows/quality.yaml.
name: quality
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        scene: [garden, truck]
    env:
      SCENE: ${{ matrix.scene }}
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
      - name: Train and render into output/<scene>
        run: ./train_and_render.sh "$SCENE" "output/$SCENE"
      - name: Compare with the baseline
        run: >-
          splateval check -m output --scenes "$SCENE" --baseline baseline.json
          --markdown "$GITHUB_STEP_SUMMARY" --junit verdict/junit.xml --report verdict/report
      - name: Make the baseline that would accept this run
        if: failure()
        run: cp baseline.json verdict/ && splateval baseline -m output --scenes "$SCENE" -o verdict/baseline.json --update
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: verdict-${{ matrix.scene }}
          path: verdict
