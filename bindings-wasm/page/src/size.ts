/** Follows the size of an element. */

import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

export function useSize(element: RefObject<HTMLElement | null>): { width: number; height: number } {
  const [size, setSize] = useState({ width: 800, height: 400 });
  useLayoutEffect(() => {
    const update = () => {
      if (element.current) setSize({ width: element.current.offsetWidth, height: element.current.offsetHeight });
    };
    const observer = new ResizeObserver(update);
    if (element.current) observer.observe(element.current, { box: "border-box" });
    update();
    return () => {
      observer.disconnect();
    };
  }, [element]);
  return size;
}
