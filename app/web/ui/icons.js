/** Line icons, each one path on a 20 by 20 grid. */

const SVG = "http://www.w3.org/2000/svg";
const RING = "M10 2.5a7.5 7.5 0 1 0 0 15a7.5 7.5 0 1 0 0-15";

const PATHS = {
  alert: "M10 3l7.5 13.5h-15zM10 8.5v3.5M10 14.3v.01",
  ask: "M4.5 3.5h11a2 2 0 0 1 2 2v6a2 2 0 0 1-2 2H9l-4 3.5v-3.5h-.5a2 2 0 0 1-2-2v-6a2 2 0 0 1 2-2",
  back: "M16.5 10h-13M8.5 5l-5 5l5 5",
  body: "M11 16.5v-13M14.5 16.5v-13M16.5 3.5H8a3.5 3.5 0 0 0 0 7h3",
  calendar: "M3.5 4.5h13v12h-13zM3.5 8.5h13M7 2.5v3M13 2.5v3",
  check: "M4.5 10.5l3.5 3.5l7.5-8",
  chevron: "M8 5l5 5l-5 5",
  chunks: "M4 3.5h12v4H4zM4 12.5h12v4H4zM2.5 10h1.5M7 10h1.5M11.5 10H13M16 10h1.5",
  close: "M5 5l10 10M15 5L5 15",
  compare: "M3 3.5h5.5v13H3zM11.5 3.5H17v13h-5.5z",
  copy: "M7.5 7.5h9v9h-9zM12.5 5V3.5h-9v9H5",
  demote: "M3 4.5h14M10 10h7M3 15.5h14M3.5 7.5L6.5 10l-3 2.5",
  down: "M5 8l5 5l5-5",
  download: "M10 3v10M6 9l4 4l4-4M3.5 16.5h13",
  edit: "M3.5 16.5l.8-3.6l9.4-9.4l2.8 2.8l-9.4 9.4zM11.7 5.5l2.8 2.8",
  first: "M14 5l-5 5l5 5M5.5 5v10",
  fold: "M6 3.5l4 4l4-4M6 16.5l4-4l4 4",
  folder: "M2.5 4.5h5l2 2h8v9.5h-15z",
  heading: "M5.5 4v12M14.5 4v12M5.5 10h9",
  history: `${RING}M10 6v4l3 2`,
  info: `${RING}M10 9.5V14M10 6.5v.01`,
  key: "M6.5 10a3.5 3.5 0 1 0 0 7a3.5 3.5 0 1 0 0-7M9 11l7.5-7.5M13.5 6.5l2.5 2.5",
  last: "M6 5l5 5l-5 5M14.5 5v10",
  leave: "M8 3.5H4v13h4M8.5 10H17M13.5 6.5L17 10l-3.5 3.5",
  library: "M3.5 3.5v13M7.5 3.5v13M11.5 4.5l4.5 12",
  link: "M8.5 11.5l3-3M9 5.5l1-1a3.9 3.9 0 0 1 5.5 5.5l-1 1M11 14.5l-1 1A3.9 3.9 0 0 1 4.5 10l1-1",
  moon: "M16.5 12A7 7 0 0 1 8 3.5a7 7 0 1 0 8.5 8.5",
  more: "M4.5 9.4a.6.6 0 1 0 .01 0M10 9.4a.6.6 0 1 0 .01 0M15.5 9.4a.6.6 0 1 0 .01 0",
  open: "M8.5 4.5h-5v12h12v-5M11.5 3.5h5v5M16.5 3.5l-7 7",
  outline: "M3.5 5h13M8 10h8.5M8 15h6M4 10h.01M4 15h.01",
  page: "M5 2.5h7l3.5 3.5v11.5H5zM8 10h4.5M8 13.5h4.5",
  plus: "M10 4v12M4 10h12",
  previous: "M12 5l-5 5l5 5",
  promote: "M3 4.5h14M10 10h7M3 15.5h14M6.5 7.5L3.5 10l3 2.5",
  report: "M5 2.5h7l3.5 3.5v11.5H5zM7.8 11l1.7 1.7l3.2-3.4",
  retry: "M16.3 11.5A6.5 6.5 0 1 1 15 5.8l1.5 1.7M16.5 3.5v4h-4",
  search: "M9 3.5a5.5 5.5 0 1 0 0 11a5.5 5.5 0 1 0 0-11M13 13l4 4",
  send: "M10 16V4M5 9l5-5l5 5",
  stop: `${RING}M7.8 7.8h4.4v4.4H7.8z`,
  summary: "M3.5 4.5h8M3.5 8h13M3.5 12.5h8M3.5 16h13",
  sun: "M10 6.5a3.5 3.5 0 1 0 0 7a3.5 3.5 0 1 0 0-7M10 2v1.5M10 16.5V18M2 10h1.5M16.5 10H18M4.3 4.3l1.1 1.1M14.6 14.6l1.1 1.1M4.3 15.7l1.1-1.1M14.6 5.4l1.1-1.1",
  swap: "M3.5 7h13M13.5 4l3 3l-3 3M16.5 13h-13M6.5 10l-3 3l3 3",
  table: "M3 4h14v12H3zM3 8h14M3 12h14M8 4v12",
  tag: "M3 3h6.5l7.5 7.5l-6.5 6.5L3 9.5zM6.5 6.5v.01",
  trash: "M3.5 5.5h13M8 5.5V3h4v2.5M5 5.5l.8 11.5h8.4l.8-11.5M8.5 9v5M11.5 9v5",
  undo: "M7 3.5L3.5 7L7 10.5M3.5 7H12a4.5 4.5 0 0 1 0 9H7",
  unfold: "M6 7.5l4-4l4 4M6 12.5l4 4l4-4",
  up: "M5 12l5-5l5 5",
  upload: "M10 13V3M6 7l4-4l4 4M3.5 16.5h13",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("class", "icon");
  svg.ariaHidden = "true";
  svg.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return svg;
}
