---
- name: Read the inventory
  ansible.builtin.import_playbook: names.yml

- name: Check everywhere
  hosts: all
  gather_facts: false
  become: true
  tags: check
  tasks:
    - name: Pack the plan with its files
      bootsift.fleet.pack:
      run_once: true  # noqa: run-once[task]

    - name: Install bootsift, copy the plan and check it
      bootsift.fleet.prepare:

    - name: Decide whether anything may start
      bootsift.fleet.gate:
      run_once: true  # noqa: run-once[task]
      register: bootsift_gate

    - name: Put the machines that are already away in the first batch
      ansible.builtin.group_by:
        key: bootsift_first
      when: inventory_hostname in bootsift_gate.first
      changed_when: false

# Ansible stops when a whole batch fails. So trouble is only recorded here, and fails in the last play.
- name: Measure
  hosts: bootsift_first:all
  serial: "{{ bootsift_serial | default('100%') }}"
  gather_facts: false
  become: true
  tasks:
    # A task of its own, since only `forks` machines are waited for at a time.
    - name: Start
      bootsift.fleet.start:
        may_start: "{{ bootsift_gate.open }}"

    - name: Wait through the reboots, and collect
      bootsift.fleet.follow:
        may_start: "{{ bootsift_gate.open }}"

- name: Report
  hosts: all
  gather_facts: false
  become: false
  tasks:
    - name: Write the report
      bootsift.fleet.report:
      run_once: true  # noqa: run-once[task]

    - name: Name the machines that are in trouble
      bootsift.fleet.verdict:
      tags: check
