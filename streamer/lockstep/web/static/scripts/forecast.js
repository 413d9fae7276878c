export const forecastPanel = () => ({ node: null, update() {} });
