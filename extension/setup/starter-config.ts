/** All comments, so creating it changes nothing. A line that starts with "##" is prose. */
export const STARTER_CONFIG = `## Agent Bridge. Every setting is optional: with none, the agents on your PATH are used.
## Take the "# " off the lines that you want. Ctrl+Space lists the keys of a section.

## Once you name an agent here, only those that you name are used.
# agents:
#   codex:
#     roots: [~/code] # folders that a conversation may work in
#   claude:
#     model: opus
#     access: ask # read-only, ask, write or full

## How a coding collaboration sets up and tests a repository.
# repositories:
#   ~/code/shop:
#     setup: npm ci
#     test: npm test

## "Agent Bridge: Connect Mattermost" writes this section, and keeps the token in the .env.
# mattermost:
#   url: https://chat.example.com
#   allowed_users: [your-name]

# sessions:
#   coding_agent_timeout_ms: 1800000
`;
