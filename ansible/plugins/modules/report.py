DOCUMENTATION = """
module: report
short_description: Write one report from all that were collected
description: A step of this collection's playbooks, and not for use in others.
"""
