throw new Error('the scene file is missing');
