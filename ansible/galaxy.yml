---
namespace: bootsift
name: fleet
version: 1.0.0
description: Run one bootsift plan on many machines, and write one report
readme: README.md
repository: ""  # The key is required, but the collection is installed from its directory.
authors:
  - The bootsift authors
license:
  - MIT
tags:
  - linux
  - tools
