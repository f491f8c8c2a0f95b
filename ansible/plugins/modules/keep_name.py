DOCUMENTATION = """
module: keep_name
short_description: Keep a machine's name from being templated
description: A step of this collection's playbooks, and not for use in others.
"""
