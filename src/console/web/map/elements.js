// Builds the map's few elements.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} text
 * @param {string} name what a screen reader calls it
 * @param {() => void} action
 */
export function button(text, name, action) {
  const made = element("button", "mapview-button", text);
  made.type = "button";
  made.title = name;
  made.ariaLabel = name;
  made.addEventListener("click", action);
  return made;
}
