site_name: forcelink
docs_dir: ..
site_dir: ../../build/site
exclude_docs: /site/
use_directory_urls: false  # so that its pages open from a folder too
hooks: [pages.py]
theme:
  name: material
  font: false
  features: [navigation.tabs, navigation.footer, content.code.copy, search.highlight]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [../../host/python]
          options: {inherited_members: true, show_root_heading: true, show_source: false, separate_signature: true,
                    show_signature_annotations: true, members_order: source, merge_init_into_class: true,
                    filters: ["!^_"], show_bases: false}
markdown_extensions:
  - pymdownx.superfences
  - pymdownx.highlight: {extend_pygments_lang: [{name: jsonc, lang: json}]}
  - toc: {permalink: true, slugify: !!python/object/apply:pymdownx.slugs.slugify {kwds: {case: lower}}}
validation: {anchors: warn, omitted_files: warn}
not_in_nav: /source/
nav:
  - Start: [Overview: index.md, installing.md, tutorial.md, how_to.md, gallery.md, migrating.md, glossary.md]
  - Forces: [forces.md, formulas.md, beyond_pairs.md, many_body.md, long_range.md, routes.md, potential_files.md, check.md]
  - Running: [commands.md, config.md, starting.md, files.md, integrators.md, constraints.md, driving.md, walls.md, events.md,
              combinations.md, mpi.md]
  - Measuring: [output.md, observables.md, analysis.md, biases.md]
  - Programming: [python.md, python_reference.md, editing.md, api.md, cpp_reference.md, c_api.md]
  - About: [performance.md, compatibility.md, changelog.md, architecture.md, contributing.md, windows.md]
