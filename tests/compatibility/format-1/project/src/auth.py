def refresh_token(token):
    return token.renew()


TIMEOUT = 30
