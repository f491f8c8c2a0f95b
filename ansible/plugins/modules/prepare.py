DOCUMENTATION = """
module: prepare
short_description: Install bootsift, copy the plan and check it
description: A step of this collection's playbooks, and not for use in others.
"""
