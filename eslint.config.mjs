import js from '@eslint/js';
import globals from 'globals';
import typescript from 'typescript-eslint';

const webGpuGlobals = ['GPUBufferUsage', 'GPUMapMode', 'GPUShaderStage', 'GPUTextureUsage'];

export default typescript.config(
  { ignores: ['build*/', '.deps/', '.cache/'] },
  js.configs.recommended,
  {
    languageOptions: {
      globals: {
        ...globals.browser,
        ...globals.node,
        ...Object.fromEntries(webGpuGlobals.map((name) => [name, 'readonly'])),
      },
    },
  },
  {
    files: ['web/**/*.{ts,tsx}'],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // A wrapper passes on exactly what it was given, to a method that it took off its prototype.
      'prefer-rest-params': 'off',
      '@typescript-eslint/unbound-method': 'off',
    },
  },
);
