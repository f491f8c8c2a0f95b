DOCUMENTATION = """
module: start
short_description: Start the plan, once
description: A step of this collection's playbooks, and not for use in others.
options:
  may_start:
    description: Whether every machine has passed its check.
    type: bool
    required: true
"""
