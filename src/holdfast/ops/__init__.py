"""Operations: each declares its request, result, effect and who may call it."""
