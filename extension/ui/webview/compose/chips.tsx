import { useEffect, useRef } from "preact/hooks";
import type { Chip } from "../../../composer/box/messages";
import { host, useHostMessages } from "./channel";

const THUMBNAIL_PX = 64;

export function Chips({ chips, onRemoved }: { chips: Chip[]; onRemoved: () => void }) {
  function remove(id: string): void {
    host.postMessage({ type: "box/remove", id });
    onRemoved();
  }
  return (
    <ul class="chips" aria-label="Attachments">
      {chips.map(({ id, name, detail, isImage }) => (
        <li key={id} title={detail}>
          <button
            type="button"
            class="name"
            onClick={() => host.postMessage({ type: "box/open", id })}
          >
            {isImage && <Thumbnail id={id} />}
            <span>{name}</span>
          </button>
          <button type="button" aria-label={`Do not send ${name}`} onClick={() => remove(id)}>
            ×
          </button>
        </li>
      ))}
    </ul>
  );
}

/** Drawn from its bytes, since the page may load no image. */
function Thumbnail({ id }: { id: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => host.postMessage({ type: "box/preview", id }), [id]);

  async function draw(bytes: ArrayBuffer): Promise<void> {
    const image = await createImageBitmap(new Blob([bytes]));
    const side = Math.min(image.width, image.height);
    const context = canvas.current?.getContext("2d");
    context?.drawImage(image, 0, 0, side, side, 0, 0, THUMBNAIL_PX, THUMBNAIL_PX);
    image.close();
  }
  useHostMessages((message) => {
    // One that cannot be drawn still has its name.
    if (message.type === "box/preview" && message.id === id) draw(message.bytes).catch(() => null);
  });
  return <canvas ref={canvas} width={THUMBNAIL_PX} height={THUMBNAIL_PX} aria-hidden="true" />;
}
