/** Saves the picture, as it is lit, in an SVG file that needs nothing else. */

import { picture } from "../state/replay";
import { download } from "../state/spec-file";
import styles from "./picture.css?inline";

export function savePicture(): void {
  const drawn = document.querySelector<SVGSVGElement>("#picture svg.drawing");
  if (!drawn) return;
  const [copy, theme] = [drawn.cloneNode(true) as SVGSVGElement, getComputedStyle(drawn)];
  // Editors of SVG seldom know CSS variables.
  const plain = styles.replace(/var\((--[\w-]+)\)/g, (_, name: string) => theme.getPropertyValue(name));
  copy.prepend(Object.assign(document.createElementNS(copy.namespaceURI, "style"), { textContent: plain }));
  copy.setAttribute("width", String(drawn.viewBox.baseVal.width));
  copy.setAttribute("height", String(drawn.viewBox.baseVal.height));
  const text = new XMLSerializer().serializeToString(copy).replace(/[^\t\n\r -\ufffd]/g, "\ufffd");
  download(`${picture.value?.name.replace(/[^\p{L}\p{N}-]+/gu, "-") ?? ""}.svg`, new Blob([text], { type: "image/svg+xml" }));
}
