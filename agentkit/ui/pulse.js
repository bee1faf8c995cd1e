export default function ({ data, parentElement, setTriggerValue }) {
  clearTimeout(parentElement.pulse);
  parentElement.pulse = setTimeout(() => setTriggerValue("beat", true), data.milliseconds);
  return () => clearTimeout(parentElement.pulse);
}
