// The strip: a chip for each list, moved by mouse, touch or keyboard to a position from 0 to 1.
(() => {
  const strip = document.querySelector(".strip");
  if (!strip) return;
  const form = document.getElementById("page");
  const inputs = [...strip.querySelectorAll("input")];
  const STEPS = { ArrowRight: 0.02, ArrowUp: 0.02, ArrowLeft: -0.02, ArrowDown: -0.02, PageUp: 0.1, PageDown: -0.1, End: 1, Home: -1, " ": 0, Enter: 0 };
  const SNAP = 0.008; // Without it, a hand could not make an exact tie.
  const widths = [...strip.querySelectorAll(".chip")].map((chip) => chip.offsetWidth);
  strip.style.setProperty("--chip", `${Math.max(...widths)}px`);

  for (const input of inputs) {
    const lane = input.parentElement;
    const chip = lane.querySelector(".chip");
    let dragging = false;

    function draw() {
      const placed = input.value !== "";
      chip.style.left = placed ? `${input.value * 100}%` : "";
      chip.ariaValueNow = Math.round(input.value * 100);
      chip.ariaValueText = placed ? null : strip.dataset.notPlaced;
    }
    function put(position) {
      input.value = Number(Math.min(1, Math.max(0, position)).toFixed(3));
      input.dispatchEvent(new Event("change", { bubbles: true }));
    }
    function follow(event) {
      const { left, width } = lane.getBoundingClientRect();
      const position = (event.clientX - left) / width;
      if (input.value === "" && event.clientX < lane.parentElement.getBoundingClientRect().left) {
        // Not on the strip yet, so a mere click on a chip is no answer.
        chip.style.left = `${event.clientX - left}px`;
        return;
      }
      const level = inputs.find((other) => other !== input && other.value !== "" && Math.abs(other.value - position) < SNAP);
      put(level ? Number(level.value) : position);
    }

    lane.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      dragging = true;
      lane.setPointerCapture(event.pointerId);
      chip.focus({ focusVisible: false });
      if (event.target !== chip) follow(event);
    });
    lane.addEventListener("pointermove", (event) => dragging && follow(event));
    lane.addEventListener("lostpointercapture", () => {
      dragging = false;
      draw();
    });
    chip.addEventListener("keydown", (event) => {
      if (!(event.key in STEPS)) return;
      event.preventDefault();
      put(Number(input.value || 0.5) + STEPS[event.key]);
    });
    form.addEventListener("change", draw);
  }
})();
