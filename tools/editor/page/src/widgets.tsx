import type { LucideIcon } from "lucide-react";
import type { JSX } from "react";

interface IconButtonProps {
  icon: LucideIcon;
  label: string;
  /** The key that does the same. */
  hint?: string;
  isOn?: boolean;
  disabled?: boolean;
  onClick: () => unknown;
}

export function IconButton({
  icon: Icon,
  label,
  hint,
  isOn,
  disabled,
  onClick,
}: IconButtonProps): JSX.Element {
  return (
    <button
      className="icon"
      aria-label={label}
      aria-pressed={isOn}
      title={hint ? `${label} (${hint})` : label}
      disabled={disabled}
      onClick={(event) => {
        event.stopPropagation();
        if (event.detail > 0) event.currentTarget.blur(); // After a click, keys go to the nodes again.
        onClick();
      }}
    >
      <Icon size={15} />
    </button>
  );
}

interface TabsProps<Key extends string> {
  label: string;
  choices: [Key, string][];
  chosen: Key;
  choose: (key: Key) => void;
}

export function Tabs<Key extends string>({
  label,
  choices,
  chosen,
  choose,
}: TabsProps<Key>): JSX.Element {
  return (
    <div className="tabs" role="group" aria-label={label}>
      {choices.map(([key, text]) => (
        <button
          key={key}
          aria-pressed={key === chosen}
          onClick={(event) => {
            if (event.detail > 0) event.currentTarget.blur();
            choose(key);
          }}
        >
          {text}
        </button>
      ))}
    </div>
  );
}
