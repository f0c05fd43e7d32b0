site_name: splateval
theme: readthedocs
extra_css: [manual.css]
strict: true
hooks: [scripts/manual_hooks.py]
not_in_nav: /examples/
validation:
  omitted_files: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [eval]
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_signature_annotations: true
            separate_signature: true
            heading_level: 3
markdown_extensions: [tables, pymdownx.superfences]
nav:
  - Start:
      - index.md
      - install.md
      - tutorial.md
      - from-3dgs.md
      - troubleshooting.md
  - Scoring:
      - layouts.md
      - inputs.md
      - metrics.md
      - video.md
      - rendering.md
      - gpus-and-clusters.md
  - Using results:
      - tables.md
      - figures.md
      - report.md
      - ci.md
      - correlate.md
  - Reference:
      - python.md
      - api.md
      - formats.md
      - performance.md
      - architecture.md
      - CONTRIBUTING.md
      - CHANGELOG.md
