import type { Field, NoticeView } from "../../../composer/messages";
import { host } from "./channel";

interface Props {
  field: Field;
  onEdit: (value: string) => void;
}

export function fieldId(key: string): string {
  return `field-${encodeURIComponent(key)}`;
}

export function FieldBox({ field, onEdit }: Props) {
  const { key, label, control, note, problem, startsLine } = field;
  const id = fieldId(key);
  return (
    <>
      {startsLine && <div class="line-break" />}
      <div class={`field is-${control}`}>
        {control !== "segments" && control !== "toggle" && <label for={id}>{label}</label>}
        <Control field={field} onEdit={onEdit} />
        <p id={`${id}-note`} class={problem ? "remark is-problem" : "remark"}>
          {problem ?? note}
        </p>
      </div>
    </>
  );
}

function Control({ field, onEdit }: Props) {
  const { key, label, value, control, options = [], suggestions = [], placeholder } = field;
  const id = fieldId(key);
  const common = { id, "aria-describedby": `${id}-note`, "aria-invalid": Boolean(field.problem) };
  const onInput = ({ currentTarget }: { currentTarget: { value: string } }) =>
    onEdit(currentTarget.value);
  const typed = { ...common, value, placeholder, spellcheck: false, onInput };

  switch (control) {
    case "segments":
      return (
        <div class="segments" role="radiogroup" aria-label={label} aria-describedby={`${id}-note`}>
          {options.map((option) => (
            <label key={option.value}>
              <input
                type="radio"
                name={id}
                value={option.value}
                checked={option.value === value}
                onChange={onInput}
              />
              {option.label}
            </label>
          ))}
        </div>
      );
    case "select":
      return (
        <select {...common} value={value} onChange={onInput}>
          {options.map((option) => (
            <option key={option.value} value={option.value}>
              {option.label}
            </option>
          ))}
        </select>
      );
    case "toggle":
      return (
        <label>
          <input
            {...common}
            type="checkbox"
            checked={value === "yes"}
            onChange={({ currentTarget }) => onEdit(currentTarget.checked ? "yes" : "no")}
          />
          {label}
        </label>
      );
    case "command":
      return <textarea {...typed} rows={1} />;
    default:
      return (
        <>
          <input {...typed} type="text" list={suggestions.length > 0 ? `${id}-list` : undefined} />
          <datalist id={`${id}-list`}>
            {suggestions.map((suggestion) => (
              <option key={suggestion} value={suggestion} />
            ))}
          </datalist>
        </>
      );
  }
}

export function Notices({ notices, role }: { notices: NoticeView[]; role: "alert" | "status" }) {
  return (
    <div class="notices" role={role}>
      {notices.map(({ text, tone, output, buttons }, index) => (
        <div key={index} class={`notice is-${tone}`}>
          {text && <p>{text}</p>}
          {output && <pre tabIndex={0}>{output}</pre>}
          {buttons.map((button, place) => (
            // By place, so that the focus stays as Try Them becomes Stop.
            <button
              key={place}
              type="button"
              onClick={() => host.postMessage({ type: "clicked", button })}
            >
              {button}
            </button>
          ))}
        </div>
      ))}
    </div>
  );
}
