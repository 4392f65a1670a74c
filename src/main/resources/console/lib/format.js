// Figures and times as people read them.

const DECIMAL = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const PRECISE = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const MEMORY_UNITS = ['MiB', 'GiB', 'TiB', 'PiB'];
const RESOURCE_LABELS = new Map([['memoryMb', 'Memory'], ['vcores', 'Cores'], ['gpu', 'GPUs']]);

export const number = (value = 0) => (Math.abs(value) < 10 ? PRECISE : DECIMAL).format(value);
export const percent = (fraction) => `${Math.round(fraction * 100)}%`;
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

export function memory(mb = 0) {
  const unit = Math.min(MEMORY_UNITS.length - 1, Math.floor(Math.log2(Math.max(mb, 1)) / 10));
  return `${DECIMAL.format(mb / 1024 ** unit)} ${MEMORY_UNITS[unit]}`;
}

/** An amount of the resource called `name`. */
export const amount = (name, value = 0) => (name === 'memoryMb' ? memory(value) : number(value));
export const resourceLabel = (name) => RESOURCE_LABELS.get(name) ?? name;

/** Memory, cores, and whatever else any of the maps names. */
export const resourceNames = (...maps) => [...new Set(['memoryMb', 'vcores', ...maps.flatMap((map) => Object.keys(map ?? {}))])];

/** Such as `4 GiB · 2 cores · 1 gpu`. */
export function resources(map = {}) {
  const parts = resourceNames(map).filter((name) => map[name]).map((name) => {
    if (name === 'memoryMb') return memory(map[name]);
    return name === 'vcores' ? plural(map[name], 'core') : `${number(map[name])} ${name}`;
  });
  return parts.join(' · ') || '–';
}

export function duration(ms) {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (minutes === 0) return `${seconds}s`;
  if (hours === 0) return `${minutes}m ${seconds % 60}s`;
  return hours < 24 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

export const ago = (at) => `${duration(Date.now() - new Date(at))} ago`;
export const fromNow = (at) => (new Date(at) - Date.now() < 1000 ? 'now' : `in ${duration(new Date(at) - Date.now())}`);
export const clock = (at) => new Date(at).toLocaleTimeString('en-GB');
export const dateTime = (at) => `${new Date(at).toLocaleDateString('sv')} ${clock(at)}`;

/** A message of the server's, which starts in lower case, to stand alone. */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `OUT_OF_MEMORY` as `Out of memory`. */
export const words = (code) => code.charAt(0) + code.slice(1).toLowerCase().replaceAll('_', ' ');
