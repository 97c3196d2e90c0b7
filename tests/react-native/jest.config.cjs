module.exports = {
  preset: 'react-native',
  rootDir: '../..',
  roots: ['<rootDir>/tests/react-native'],
  moduleNameMapper: { '^gpulap/(.*)$': '<rootDir>/build/web/$1.js' },
  transform: { '\\.js$': ['babel-jest', { presets: ['module:@react-native/babel-preset'] }] },
  testTimeout: 90_000,
};
