DOCUMENTATION = """
module: gate
short_description: Decide whether any machine may start
description: A step of this collection's playbooks, and not for use in others.
"""
