# From the checkout: conda env create -f environment.yml && conda activate splateval
name: splateval
channels:
  - conda-forge
dependencies:
  - python>=3.10,<3.14
  - pip
  - pip:
      - -e .
