DOCUMENTATION = """
module: status
short_description: Show a machine's status
description: A step of this collection's playbooks, and not for use in others.
"""
