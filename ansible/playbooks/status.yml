---
- name: Read the inventory
  ansible.builtin.import_playbook: names.yml

- name: Show status
  hosts: all
  gather_facts: false
  become: true
  tasks:
    - name: Ask each machine
      bootsift.fleet.status:
