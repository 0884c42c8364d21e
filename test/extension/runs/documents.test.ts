import { beforeEach, expect, it, vi } from "vitest";
import { openVersionDiff, registerDocuments } from "../../../extension/runs/documents";

const editor = vi.hoisted(() => ({ provider: undefined as any, executeCommand: vi.fn() }));
vi.mock("vscode", () => ({
  Uri: { from: (parts: object) => parts },
  commands: { executeCommand: editor.executeCommand },
  Disposable: { from: () => ({}) },
  EventEmitter: class {},
  FileChangeType: {},
  FileSystemError: { Unavailable: (message: string) => new Error(message) },
  workspace: {
    registerFileSystemProvider: (_: string, provider: any) => (editor.provider = provider),
    openTextDocument: (uri: object) => editor.provider.readFile(uri),
  },
}));

const run: any = { id: "abc", goal: "Goal", agents: { initiator: "ant", peer: "bee" } };
beforeEach(() => void editor.executeCommand.mockClear());

it("compares the first version with an empty text", async () => {
  registerDocuments({
    call: async (_, params: any): Promise<any> => ({ content: `v${params.version}` }),
  });
  await openVersionDiff(run, 0, 1);
  const [, before, after] = editor.executeCommand.mock.calls[0];
  expect(String(await editor.provider.readFile(before))).toBe("");
  expect(String(await editor.provider.readFile(after))).toBe("v1");
});

it("opens no diff when a version cannot be read", async () => {
  registerDocuments({ call: () => Promise.reject(new Error("The connection was lost.")) });
  await expect(openVersionDiff(run, 1, 2)).rejects.toThrow("The connection was lost.");
  expect(editor.executeCommand).not.toHaveBeenCalled();
});
