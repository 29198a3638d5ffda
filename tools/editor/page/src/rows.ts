import { useEffect, useState } from "react";

import { ask, type Domain } from "./protocol";
import { complain, useStore } from "./store";

export interface Rows {
  headings: string[];
  /** The first cell of each is the element's number. */
  cells: string[][];
}

/** Some rows of the model on show. The old ones stay until the new ones have come. */
export function useRows(domain: Domain, first: number, count: number): Rows {
  const model = useStore((store) => store.cook.model.serial);
  const [rows, setRows] = useState<Rows>({ headings: [], cells: [] });
  useEffect(() => {
    let isWanted = true;
    ask("rows", { model, domain, first, count }).then((text) => {
      const [headings = [], ...cells] = text
        .slice(0, -1)
        .split("\n")
        .map((line) => line.split("\t"));
      if (isWanted) setRows({ headings, cells });
    }, complain);
    return () => {
      isWanted = false;
    };
  }, [model, domain, first, count]);
  return rows;
}

/** Four decimals are as many as can be read down a column. */
export function shortened(cell: string): string {
  if (!/^[-+\d.,e]+$/.test(cell)) return cell;
  const short = (word: string): string =>
    /[.e]/.test(word) && isFinite(+word) ? String(+(+word).toFixed(4)) : word;
  return cell.split(",").map(short).join(", ");
}
