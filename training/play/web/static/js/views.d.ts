// Descriptions of elements, as dom.js makes and draws them.

// biome-ignore lint/suspicious/noExplicitAny: attributes, listeners and styles of any element
type Properties = Record<string, any>;

interface View {
  tag: string;
  key: string;
  properties: Properties;
  children: (View | string)[];
}

type Child = View | string | number | false | null | undefined | Child[];

/** Draws a screen. It does nothing once that screen has been left. */
type Show = (view: View) => void;
