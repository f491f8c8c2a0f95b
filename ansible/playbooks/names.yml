---
# Ansible's ssh connection evaluates any Jinja in a machine's name. The other playbooks begin with this.
- name: Read the inventory
  hosts: all
  gather_facts: false
  become: false
  tags: always
  tasks:
    - name: Keep each name as text
      bootsift.fleet.keep_name:
      vars:
        ansible_connection: local
