# Save as .pre-commit-config.yaml. The whole program is checked, because a
# change to one file can leak a handle in another.
repos:
  - repo: local
    hooks:
      - id: mpilint
        name: mpilint
        language: system
        entry: mpilint check -p build
        types_or: [c, c++]
        pass_filenames: false
