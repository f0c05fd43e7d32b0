# conda env create -f environment.yml
# metrics.py finds this environment by its name, so it need not be active.
name: splateval
channels:
  - conda-forge
dependencies:
  - python>=3.10,<3.14
  - pip
  - pip:
      - -e .
