// The demo scene. With ?more=stars or ?more=tonemap, that pass draws a quarter of its work twice.
const heavier = new URLSearchParams(location.search).get('more');
const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
const { draw } = GPURenderPassEncoder.prototype;

/**
 * @param {number} vertexCount
 * @returns {undefined}
 */
GPURenderPassEncoder.prototype.draw = function (vertexCount) {
  draw.call(this, vertexCount);
  if (this.label !== heavier) return;
  const coversScreen = vertexCount === 3;
  if (coversScreen) this.setScissorRect(0, 0, canvas.width / 4, canvas.height);
  draw.call(this, coversScreen ? vertexCount : vertexCount / 4);
};

await import('../../examples/demo/galaxy.js');
export {};
