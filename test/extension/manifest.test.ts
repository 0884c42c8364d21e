import { expect, it } from "vitest";
import manifest from "../../package.json";

it("offers each button of a row also in its menu or in the palette, for the keyboard", () => {
  const { commandPalette, "view/item/context": entries } = manifest.contributes.menus;
  const isButton = ({ group }) => group.startsWith("inline");
  const inMenu = entries.filter((entry) => !isButton(entry)).map(({ command }) => command);
  const hidden = commandPalette
    .filter(({ when }) => when === "false")
    .map(({ command }) => command);
  const buttons = entries.filter(isButton).map(({ command }) => command);
  expect(buttons.filter((each) => hidden.includes(each) && !inMenu.includes(each))).toEqual([]);
});
