DOCUMENTATION = """
module: pack
short_description: Pack the plan with its files, or find that they are unchanged
description: A step of this collection's playbooks, and not for use in others.
"""
