---
- name: Read the inventory
  ansible.builtin.import_playbook: names.yml

- name: Abort everywhere
  hosts: all
  gather_facts: false
  become: true
  tasks:
    # Otherwise `forks` silent machines would hold up the abort of all the others.
    - name: Abort on the machines that answer now
      bootsift.fleet.abort:
        wait: false
      register: bootsift_abort

    - name: Abort on the others, and wait until all are home
      bootsift.fleet.abort:
        wait: true
        is_aborted: "{{ bootsift_abort.is_aborted }}"
