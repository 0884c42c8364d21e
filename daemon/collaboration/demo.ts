import type { LoadedSource } from "./sources";

/** The made-up question of the demo. The scripted workers in workers/demo/ play it through. */
export const DEMO_GOAL =
  "Scripted demo: should our upload client retry failed requests, and if so, how? Use the sample incident notes.";

const INCIDENT_NOTES = `# Upload incident (sample data, made up for the demo)

Of 1,000 failed uploads, 940 succeeded when they were sent again.
During the outage, clients that retried at once tripled the load on the server.
Twelve uploads were stored twice, because the first attempt had in fact arrived.
`;

export const DEMO_SOURCES: LoadedSource[] = [
  { name: "incident-notes.md", bytes: Buffer.from(INCIDENT_NOTES) },
];
