document.body.append('No GPU here');
