DOCUMENTATION = """
module: follow
short_description: Wait for a run to end, and collect its report
description: A step of this collection's playbooks, and not for use in others.
options:
  may_start:
    description: Whether every machine has passed its check.
    type: bool
    required: true
"""
