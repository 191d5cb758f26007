// On a phone, folds away a form that would fill the first screen. Without this script, it stays open.
"use strict";

if (matchMedia("screen and (max-width: 44rem)").matches) {
  for (const details of document.querySelectorAll("details[data-folds]")) details.open = false;
}
