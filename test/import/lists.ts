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

export const PLAN = `# Parcel plan

## Success Criteria

- [ ] Parcels arrive

### Task 1: Weigh parcels ✅

Use the scales.

### Task 2: **Price parcels**

- [ ] **Step 1: Write the code** in \`src/scales.js:10-20\`
- [ ] **Step 2: Commit**
- [ ] Manual: post one

### Task 3: Track parcels

**Step 1: Commit**

\`\`\`md
### Task 9: only an example
\`\`\`

### Task 4: Labels

#### Task 4.1: Print labels

**Status:** Open
**Depends on:** Task 1
`;

export const RALPH = `{
  "branchName": "ralph/parcels",
  "userStories": [
    { "id": "US-1", "title": "Weigh parcels", "priority": 1, "passes": true },
    { "id": "US-3", "title": "Track parcels", "priority": 10, "passes": false, "hint": "Ask the van" },
    { "id": "US-2", "title": "Price parcels", "acceptanceCriteria": ["A kilo costs 2"], "priority": 2 }
  ]
}
`;

const bead = (id, title, status, more = {}) => `${JSON.stringify({ id, title, status, priority: 2, ...more })}\n`;
const links = (...pairs) => ({ dependencies: pairs.map(([type, depends_on_id]) => ({ depends_on_id, type })) });
export const BEADS = [
  bead('p-1', 'Parcels', 'open', { issue_type: 'epic', description: 'All by van.', ...links(['blocks', 'p-1.1']) }),
  bead('p-1.1', 'Weigh parcels', 'closed', links(['parent-child', 'p-1'])),
  bead('p-1.2', 'Price parcels', 'in_progress', links(['parent-child', 'p-1'], ['related', 'p-2'])),
  bead('p-2', 'Track parcels', 'open', {
    priority: 0,
    updated_at: '2020-01-01T00:00:00Z',
    ...links(['blocks', 'p-1']),
  }),
  bead('p-3', 'Lose parcels', 'tombstone'),
].join('');

export const CURSOR = `---
name: Parcels
todos:
  - id: weigh
    content: Weigh parcels
    status: completed
  - id: track
    content: "Track parcels"
    dependencies:
      - price
  - id: price
    content: Price parcels
    status: in_progress # nearly
  - id: lose
    content: Lose parcels
    status: cancelled
---

# Parcels

- [ ] A box in the prose
`;

const task = (name, type = 'auto') =>
  `<task type="${type}">\n  <name>${name}</name>\n  <action>Keep a < b && <Van />.</action>\n  <done>It works</done>\n</task>\n`;
const gsdPlan = (needs, ...tasks) =>
  `---\ndepends_on: [${needs}]\npattern: "a\\.b"\n---\n\n<tasks>\n${tasks.join('')}</tasks>\n`;
export const GSD = {
  '.planning/PROJECT.md': 'A post office.\n',
  '.planning/phases/01-post/01-01-PLAN.md': gsdPlan('', task('Task 1: Weigh parcels')),
  '.planning/phases/01-post/01-01-SUMMARY.md': 'Weighed.\n',
  '.planning/phases/01-post/01-02-PLAN.md': gsdPlan('"01-01"', task('Task 1: Price parcels')),
  '.planning/phases/02-vans/02-01-PLAN.md': gsdPlan(
    '',
    task('Look at it', 'checkpoint:human-verify'),
    task('Track parcels'),
  ),
};

const backlogTask = (id, title, status, needs = '') =>
  `---\nid: TASK-${id}\ntitle: ${title}\nstatus: ${status}\ndependencies: [${needs}]\n---\n\n## Description\n\nBy van.\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 It is quick\n- [ ] #2 It is cheap\n<!-- AC:END -->\n`;
export const BACKLOG = {
  'backlog/config.yml': 'statuses: [Offen, Fertig]\n',
  'backlog/completed/task-1 - Open.md': backlogTask(1, 'Open the shop', 'Fertig'),
  'backlog/tasks/task-2 - Weigh.md': backlogTask(2, 'Weigh parcels', 'Fertig'),
  'backlog/tasks/task-3 - Track.md': backlogTask(3, 'Track parcels', 'Offen', 'task-10'),
  'backlog/tasks/task-10 - Price.md': backlogTask(10, 'Price parcels', 'Offen', 'task-1, task-2'),
};

const story = (id, title, status) =>
  `# Story ${id}: ${title}\n\n${status}\n\n## Story\n\nAs a clerk, I go by van.\n\n## Acceptance Criteria\n\n1. It is quick\n\n## Tasks / Subtasks\n\n- [ ] Task 1: Build it (AC: 1)\n  - [ ] Write it\n`;
export const STORIES = {
  'docs/stories/1.1.story.md': story('1.1', 'Weigh parcels', '## Status\n\nReady for Review'),
  'docs/stories/1.10.story.md': story('1.10', 'Track parcels', 'Status: ready-for-dev'),
  'docs/stories/1.2.story.md': story('1.2', 'Price parcels', '**Status:** Draft'),
};

/** The same three pieces of work in each format: the path to import, and the files. */
export const PARCELS = {
  plan: ['plan.md', { 'plan.md': PLAN }],
  ralph: ['prd.json', { 'prd.json': RALPH }],
  beads: ['.beads', { '.beads/issues.jsonl': BEADS }],
  cursor: ['.cursor/plans/parcels_0a1b2c3d.plan.md', { '.cursor/plans/parcels_0a1b2c3d.plan.md': CURSOR }],
  gsd: ['.planning', GSD],
  backlog: ['backlog', BACKLOG],
  story: ['docs/stories', STORIES],
};
