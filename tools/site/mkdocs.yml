site_name: Kiln
docs_dir: pages
use_directory_urls: false
theme:
  name: material
  font: false # It would come from the network.
  logo: tools/editor/page/src/icon.svg
  favicon: tools/editor/page/src/icon.svg
  palette: {scheme: slate, primary: black, accent: orange}
  features: [navigation.sections]
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
nav:
  - README.md
  - docs/tutorial.md
  - Guides:
      - docs/detail.md
      - docs/snapshot.md
      - docs/modelling.md
      - docs/hard-surface.md
      - docs/solids.md
      - docs/scenes.md
      - docs/vex.md
      - docs/recipes.md
      - docs/editor.md
      - docs/python.md
      - docs/baking.md
      - docs/light.md
      - docs/textures.md
      - docs/cards.md
      - docs/collision.md
      - docs/games.md
      - docs/embedding.md
      - docs/extending.md
  - Reference:
      - docs/command-line.md
      - docs/steps.md
      - docs/names.md
      - docs/selections.md
      - docs/attributes.md
      - docs/expressions.md
      - docs/vex-language.md
      - docs/vex-functions.md
      - docs/formats.md
      - docs/cpp.md
      - docs/registry.md
      - C++: api/namespacekiln.html
      - C: api/kiln_8h.html
      - docs/python-reference.md
      - docs/performance.md
      - docs/architecture.md
