import { expect, it, vi } from "vitest";
import { TreeModel } from "../../../extension/ui/tree-model";

const leaf = (id: string, label = id): any => ({ row: { id, label } });

async function shownTree() {
  const files = vi.fn(() => [leaf("a.js")]);
  const run = (phase: string) => ({
    ...leaf("run"),
    load: () => [leaf("phase", phase), { ...leaf("tree"), load: files }],
  });
  const redrawn: string[] = [];
  const model = new TreeModel(
    { ...leaf(""), load: () => [run("draft")] },
    (nodes) => redrawn.push(...nodes.map(({ row }) => row.id)),
    (_, error: any) => leaf("failure", error.message),
  );
  const [shownRun] = await model.childrenOf(model.root);
  const [phase, tree] = await model.childrenOf(shownRun);
  await model.childrenOf(tree);
  files.mockClear();
  return { model, run, files, redrawn, phase, tree };
}

it("redraws only the rows that differ, once for a burst", async () => {
  const { model, run, files, redrawn, phase } = await shownTree();
  await Promise.all(["exchange", "revise", "review"].map((name) => model.update(run(name))));
  expect([redrawn, phase.row.label, files.mock.calls.length]).toEqual([["phase"], "review", 1]);

  files.mockReturnValue([leaf("a.js"), leaf("b.js")]);
  await model.update(run("review"));
  expect(redrawn).toEqual(["phase", "tree"]);
});

it("reads nothing beneath a folded row until it is unfolded", async () => {
  const { model, run, files, tree } = await shownTree();
  model.setFolded(tree, true);
  files.mockReturnValue([leaf("b.js")]);
  await model.update(run("draft"));
  await model.update(run("draft"));
  expect(files).not.toHaveBeenCalled();
  expect(await model.childrenOf(tree)).toEqual([leaf("b.js")]);
});

it("shows a failed read in place, and recovers", async () => {
  const { model, run, files, tree } = await shownTree();
  files.mockRejectedValueOnce(new Error("Git failed.") as never);
  await model.update(run("draft"));
  expect(await model.childrenOf(tree)).toEqual([leaf("failure", "Git failed.")]);
  await model.update(run("draft"));
  expect(await model.childrenOf(tree)).toEqual([leaf("a.js")]);
});
