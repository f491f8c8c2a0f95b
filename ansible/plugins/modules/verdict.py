DOCUMENTATION = """
module: verdict
short_description: Fail for a machine that is in trouble
description: A step of this collection's playbooks, and not for use in others.
"""
