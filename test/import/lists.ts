export const SPEC_KIT = `# Tasks: Shopping cart

**Input**: Design documents from \`/specs/001-cart/\`

## Phase 1: Setup

- [x] T001 Create the project layout
- [ ] T002 [P] Add prices in src/prices.js
- [ ] T003 [P] Add taxes in src/taxes.js
- [ ] T004 [P] Add discounts in src/prices.js

## Phase 2: User Story 1 - Totals (Priority: P1)

**Goal**: a cart knows its total

### Tests for User Story 1

> Write these tests first, and see them fail

- [ ] T005 [P] [US1] Unit test for totals in test/total.test.js

### Implementation for User Story 1

- [ ] T006 [US1] Implement totals in src/total.js (depends on T002-T003)
  - Sum the prices: 合計, сумма
- [ ] T007 [US1] Update README.md

**Exit criteria**:

- [ ] A total is shown

## Phase 3: Polish

- [ ] T008 Run the full test suite

\`\`\`bash
- [ ] T999 only an example
pkill node
\`\`\`
`;

export const KIRO = `# Implementation Plan: Notes

- [ ] 1. Storage
  - [x] 1.1 Add the table
    - _Requirements: 1.1_
  - [-] 1.2 Add the index
  - [ ]* 1.3 Write property tests
- [ ] 2. Checkpoint - storage works
- [ ] 3. Screens
  - [ ] 3.1 Add the list
  - [ ] 3.2 Add the editor

## Task Dependency Graph

\`\`\`json
{"waves": [{"id": 0, "tasks": ["1.1"]}, {"id": 1, "tasks": ["3.2", "1.2"]}, {"wave": 2, "tasks": ["1.3", "3.1"]}]}
\`\`\``;

export const TASK_MASTER = JSON.stringify(
  {
    master: {
      tasks: [
        { id: 1, title: 'Serve pages', status: 'pending', dependencies: ['3.1'], details: null },
        { id: 2, title: 'Fax pages', status: 'cancelled', dependencies: [3] },
        {
          id: '3',
          title: 'Parse pages',
          status: 'in-progress',
          subtasks: [{ id: 1, title: 'Lex', status: 'pending' }],
        },
        { id: 4, title: 'Print pages', status: 'pending', dependencies: [2, 9], testStrategy: 'Run `lp page`' },
      ],
    },
    later: { tasks: [{ id: 1, title: 'Translate pages', status: 'pending' }] },
  },
  null,
  '\t',
);

export const COMPOZY = {
  'list/_tasks.md':
    '# Mail\n\n| # | Title | Status | Dependencies |\n|---|---|---|---|\n| 01 | Send | pending | task_02 |\n| 02 | Queue | completed | — |\n',
  'list/task_01.md':
    '---\nstatus: pending # soon\ntitle: Send\ntype: infra\n---\n\n## Context\n\n- deletes: test/a.js\n\n## Verification\n\n- `touch ran`\n',
  'list/task_02.md': '---\nstatus: Finished\n---\n\n# Task 2: Queue\n',
  'list/memory/task_03.md': 'Notes.\n',
};
