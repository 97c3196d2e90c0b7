// Builds elements. Text only ever becomes text nodes, and styles never go through an attribute, so
// labels cannot be markup and no content security policy is in the way.

type Attributes = Record<string, string | number>;

function fill<Made extends Element>(
  made: Made,
  attributes: Attributes,
  children: (Node | string)[],
): Made {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(
  tag: string,
  attributes: Attributes = {},
  ...children: (Node | string)[]
): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Leaves unchanged text alone, which spares the layout and the user's selection. */
export function setText(element: Element, text: string): void {
  const node = (element.firstChild ?? element.appendChild(new Text())) as Text;
  if (node.data !== text) node.data = text;
}

/** A step on each axis for an arrow key. */
export function arrowOf({ key }: KeyboardEvent): [x: number, y: number] | undefined {
  return (
    { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] } as Record<
      string,
      [number, number]
    >
  )[key];
}

export function button(text: string, title: string, onclick: () => unknown): HTMLButtonElement {
  return Object.assign(html('button', { type: 'button', title }, text), { onclick });
}

export function download(text: string, name: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  html('a', { href, download: name }).click();
  setTimeout(() => {
    URL.revokeObjectURL(href);
  }, 10_000);
}
