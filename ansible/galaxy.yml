---
namespace: bootsift
name: fleet
version: 1.0.0
description: Run one bootsift plan on many machines, and write one report
readme: README.md
authors:
  - The bootsift authors
license:
  - MIT
tags:
  - linux
  - tools
build_ignore:
  - .mypy_cache
